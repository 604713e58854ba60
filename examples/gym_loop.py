"""Play the first warehouse task through Gymnasium: python examples/gym_loop.py"""

import gymnasium

env = gymnasium.make("deskwork.adapters.gym:Deskwork-v0", task_id=0, render_mode="human")
observation, info = env.reset(seed=0)

# A model would write each of these from observation["inputs"].
replies = ["get_market_prices()", 'place_order("SupplierA", "bottled_water", 200)']
total = 0.0
for reply in replies:
    observation, reward, terminated, truncated, info = env.step(reply)
    total += float(reward)
env.close()
print(f"Return: {total:.2f}")
