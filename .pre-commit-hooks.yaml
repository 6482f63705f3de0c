- id: crashguard
  name: crashguard
  description: How likely the staged change is to crash the Android app, where, and why
  entry: crashguard hook
  language: python
  language_version: python3.14 # the parser has no build for 3.15 yet
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0
  pass_filenames: false # the change is assessed as a whole
  always_run: true # also when a commit only deletes files
  verbose: true # the report is advice, so it shows when the hook passes
