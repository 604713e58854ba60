# The agent loop that the rows of deskwork.adapters.verl.write_dataset name.
- name: deskwork
  _target_: deskwork.adapters.verl.DeskworkAgentLoop
  # With null, each of verl's workers plays in process.
  env_url: null
  max_turns: 8
  max_reply_tokens: 512
