/* A cart and an inverted pole at 100 Hz, with 20 ms of dead time and friction on the cart. */
#define HEADER "t x theta F"
#define AXIS_COUNT 2
#define DELAY_SUBSTEP_COUNT 20
#define SAMPLE_TIME 0.01
#define FRICTION 0.3
#define INPUT_LIMIT 15.0
#define HORIZON 4.0
#define LOG_SECONDS 20.0
#define CHIRP_AMPLITUDE 2.0
#define CHIRP_HERTZ 4.0

static const double RESOLUTION[] = {5e-05, 0.001533980788};
static const double PD_GAIN[] = {-4, -35, -6, -6};
static const double START[] = {0.15, 0.08, 0.15, 0.25};
static const double Q[] = {20, 50, 1, 1}, R = 0.05;

static void compute_acceleration(const double *x, double u, double force, double *acceleration) {
  const double M = 0.95, m = 0.16, l = 0.33, c = 1.5, s = sin(x[1]);
  acceleration[0] = (u + force - c * x[2] + m * s * (l * x[3] * x[3] - 9.81 * cos(x[1]))) / (M + m * s * s);
  acceleration[1] = (9.81 * s - acceleration[0] * cos(x[1])) / l;
}
