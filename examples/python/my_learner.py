"""A learner of your own: fit a linear model to plant data, and submit its discrete-time LQR.

ctrl compare cart-pendulum --methods lqr,ipa --learner "mine=python3 examples/python/my_learner.py"
"""

import numpy as np

import ctrlbench

with ctrlbench.connect() as trial:
    env = trial.make_env()  # every reset and step is counted
    random = np.random.default_rng(trial.seed)
    x0 = np.array([x.trim for x in trial.task.observations])
    u0 = np.array([u.trim for u in trial.task.actions])
    x_scale = np.array([x.high - x.low for x in trial.task.observations]) / 2
    u_scale = np.array([u.high - u.low for u in trial.task.actions]) / 2
    rows, next_states, costs = [], [], []
    for _round in range(3):  # a spent budget ends the block, and the last submission is scored
        for _episode in range(10):
            x, _ = env.reset(options={"state": x0 + 0.05 * x_scale * random.normal(size=x0.size)})
            for _step in range(3):
                u = u0 + 0.05 * u_scale * random.normal(size=u0.size)
                next_x, reward = env.step(u)[:2]
                rows.append(np.r_[x - x0, u - u0])
                next_states.append(next_x - x0)
                costs.append(-reward)
                x = next_x
        # With z = (x, u), one step gives the state F z and the cost z' W z.
        Z, n = np.array(rows), x0.size
        F = np.linalg.lstsq(Z, np.array(next_states))[0].T
        W = np.linalg.lstsq(np.einsum("ki,kj->kij", Z, Z).reshape(len(Z), -1), np.array(costs))[0]
        P = np.zeros((n, n))
        for _iteration in range(10 * trial.task.episode_steps):  # the Riccati recursion
            H = W.reshape(F.shape[1], -1) + F.T @ P @ F
            K = np.linalg.solve(H[n:, n:], H[n:, :n])
            P = H[:n, :n] - H[:n, n:] @ K
            P = (P + P.T) / 2
        trial.submit_policy(lambda x: u0 - (x - x0) @ K.T)  # noqa: B023 (it is scored at once)
