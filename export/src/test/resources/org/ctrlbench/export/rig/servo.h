/* A position servo at 50 Hz, with 50 ms of dead time and strong friction. */
#define HEADER "t theta V"
#define AXIS_COUNT 1
#define DELAY_SUBSTEP_COUNT 25
#define SAMPLE_TIME 0.02
#define FRICTION 6.0
#define INPUT_LIMIT 12.0
#define HORIZON 3.0
#define LOG_SECONDS 30.0
#define CHIRP_AMPLITUDE 4.0
#define CHIRP_HERTZ 3.0

static const double RESOLUTION[] = {0.01256637061};
static const double PD_GAIN[] = {2, 0};
static const double START[] = {1, 4};
static const double Q[] = {20, 0.1}, R = 0.05;

static void compute_acceleration(const double *x, double u, double force, double *acceleration) {
  acceleration[0] = 13 * u - 2.2 * x[1] + force;
}
