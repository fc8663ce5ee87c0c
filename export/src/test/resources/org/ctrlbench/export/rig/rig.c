/* Simulates a rig without any CtrlBench code: encoders, a zero-order hold, dead time, Coulomb friction with
 * sticking, and an input limit. The first half of the state holds positions, and the second half their velocities.
 * plant.h is a copy of one of the headers beside this file, and defines the rig.
 *
 * Compiled alone, it prints a log under a PD controller and a chirp.
 * Compiled with -DSCORE and an exported controller, it prints the mean cost over the corners of START. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "plant.h"

#define STATE_COUNT (2 * AXIS_COUNT)
#define SUBSTEP_COUNT 10
#define PI 3.141592653589793

typedef struct {
  double x[STATE_COUNT];
  double delay_line[DELAY_SUBSTEP_COUNT + 1];
  long substep_index;
  double cost;
} Rig;

static void read_encoders(const Rig *rig, double *y) {
  for (int i = 0; i < AXIS_COUNT; i++) {
    y[i] = round(rig->x[i] / RESOLUTION[i]) * RESOLUTION[i];
  }
}

static double limit_input(double u) { return fmax(-INPUT_LIMIT, fmin(INPUT_LIMIT, u)); }

/* Friction acts on axis 0. It is the force, up to FRICTION, that would stop that axis within the substep. */
static void advance_sample(Rig *rig, double command) {
  const double h = SAMPLE_TIME / SUBSTEP_COUNT;
  double *x = rig->x, *v = rig->x + AXIS_COUNT;
  for (int k = 0; k < SUBSTEP_COUNT; k++) {
    rig->delay_line[rig->substep_index++ % (DELAY_SUBSTEP_COUNT + 1)] = command;
    const double u = rig->delay_line[rig->substep_index % (DELAY_SUBSTEP_COUNT + 1)];
    double middle[STATE_COUNT], free[AXIS_COUNT], forced[AXIS_COUNT];
    compute_acceleration(x, u, 0, free);
    for (int i = 0; i < AXIS_COUNT; i++) {
      middle[i] = x[i] + h / 2 * v[i];
      middle[AXIS_COUNT + i] = v[i] + h / 2 * free[i];
    }
    compute_acceleration(middle, u, 0, free);
    compute_acceleration(middle, u, 1, forced);
    const double force = fmax(-FRICTION, fmin(FRICTION, -(v[0] / h + free[0]) / (forced[0] - free[0])));
    rig->cost += h * R * u * u;
    for (int i = 0; i < STATE_COUNT; i++) {
      rig->cost += h * Q[i] * middle[i] * middle[i];
    }
    for (int i = 0; i < AXIS_COUNT; i++) {
      const double change = h * (free[i] + force * (forced[i] - free[i]));
      x[i] += h * (v[i] + change / 2);
      v[i] += change;
    }
  }
}

#ifdef SCORE
void control_start(const double *y, double *memory);
void control_step(const double *y, const double *memory, double dt, const double *command, double *u, double *next);

int main(void) {
  double total_cost = 0;
  for (int corner = 0; corner < 1 << STATE_COUNT; corner++) {
    static double memory[4096];
    double y[AXIS_COUNT], command[8] = {0}, u;
    Rig rig;
    memset(&rig, 0, sizeof rig);
    for (int i = 0; i < STATE_COUNT; i++) {
      rig.x[i] = corner >> i & 1 ? START[i] : -START[i];
    }
    read_encoders(&rig, y);
    control_start(y, memory);
    for (long k = 0; k < lround(HORIZON / SAMPLE_TIME); k++) {
      read_encoders(&rig, y);
      control_step(y, memory, SAMPLE_TIME, command, &u, memory);
      advance_sample(&rig, limit_input(u));
    }
    total_cost += rig.cost;
  }
  printf("%.9g\n", total_cost / (1 << STATE_COUNT));
  return 0;
}
#else
int main(void) {
  double y[AXIS_COUNT], previous[AXIS_COUNT] = {0}, velocity[AXIS_COUNT] = {0};
  Rig rig;
  memset(&rig, 0, sizeof rig);
  puts(HEADER);
  for (long k = 0; k < lround(LOG_SECONDS / SAMPLE_TIME); k++) {
    const double t = k * SAMPLE_TIME;
    double u = CHIRP_AMPLITUDE * sin(2 * PI * (0.2 * t + CHIRP_HERTZ * t * t / (2 * LOG_SECONDS)));
    read_encoders(&rig, y);
    printf("%.4f", t);
    for (int i = 0; i < AXIS_COUNT; i++) {
      velocity[i] += ((y[i] - previous[i]) / SAMPLE_TIME - velocity[i]) * SAMPLE_TIME / (SAMPLE_TIME + 0.01);
      previous[i] = y[i];
      u -= PD_GAIN[i] * y[i] + PD_GAIN[AXIS_COUNT + i] * velocity[i];
      printf(" %.7g", y[i]);
    }
    printf(" %.7g\n", limit_input(u));
    advance_sample(&rig, limit_input(u));
  }
  return 0;
}
#endif
