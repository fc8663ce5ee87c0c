/* A motor and a load on a spring at 250 Hz, with 14 ms of dead time. */
#define HEADER "t motor load V"
#define AXIS_COUNT 2
#define DELAY_SUBSTEP_COUNT 35
#define SAMPLE_TIME 0.004
#define FRICTION 4.0
#define INPUT_LIMIT 10.0
#define HORIZON 2.0
#define LOG_SECONDS 16.0
#define CHIRP_AMPLITUDE 2.5
#define CHIRP_HERTZ 7.0

static const double RESOLUTION[] = {0.001533980788, 0.001533980788};
static const double PD_GAIN[] = {3, 0, 0.1, 0};
static const double START[] = {0.3, 0.3, 1, 1};
static const double Q[] = {1, 100, 0.05, 0.2}, R = 0.05;

static void compute_acceleration(const double *x, double u, double force, double *acceleration) {
  acceleration[0] = 250 * (x[1] - x[0]) + 32 * u - 10 * x[2] + force;
  acceleration[1] = 95 * (x[0] - x[1]) - 0.8 * x[3];
}
