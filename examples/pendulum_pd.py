# ctrl eval pendulum --program "python3 examples/pendulum_pd.py"
import math
import sys

for count in sys.stdin:  # a batch starts with its number of states
    for _ in range(int(count)):
        theta, omega = map(float, sys.stdin.readline().split())
        torque = -4.905 * math.sin(theta) - 1.5 * theta - 1.1 * omega
        print(torque)  # a line for each state, with a number for each input
    sys.stdout.flush()
