/* An inverted pendulum at 100 Hz, with 30 ms of dead time and a coarse encoder. */
#define HEADER "t theta V"
#define AXIS_COUNT 1
#define DELAY_SUBSTEP_COUNT 30
#define SAMPLE_TIME 0.01
#define FRICTION 3.0
#define INPUT_LIMIT 10.0
#define HORIZON 2.0
#define LOG_SECONDS 20.0
#define CHIRP_AMPLITUDE 1.5
#define CHIRP_HERTZ 5.0

static const double RESOLUTION[] = {0.006135923152};
static const double PD_GAIN[] = {8, 0.6};
static const double START[] = {0.3, 1.5};
static const double Q[] = {100, 1}, R = 0.01;

static void compute_acceleration(const double *x, double u, double force, double *acceleration) {
  acceleration[0] = 52 * sin(x[0]) + 10.5 * u - 2.8 * x[1] + force;
}
