/* An inverted pendulum at 500 Hz, with 7 ms of dead time. */
#define HEADER "t theta V"
#define AXIS_COUNT 1
#define DELAY_SUBSTEP_COUNT 35
#define SAMPLE_TIME 0.002
#define FRICTION 1.0
#define INPUT_LIMIT 10.0
#define HORIZON 2.0
#define LOG_SECONDS 10.0
#define CHIRP_AMPLITUDE 1.5
#define CHIRP_HERTZ 5.0

static const double RESOLUTION[] = {0.001533980788};
static const double PD_GAIN[] = {5, 0.3};
static const double START[] = {0.3, 1.5};
static const double Q[] = {100, 1}, R = 0.01;

static void compute_acceleration(const double *x, double u, double force, double *acceleration) {
  acceleration[0] = 31 * sin(x[0]) + 15 * u - 1.2 * x[1] + force;
}
