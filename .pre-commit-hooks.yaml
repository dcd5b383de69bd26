# An op set is checked as a whole, so the hook takes its paths as arguments, not the changed files.
- id: opforge-check
  name: opforge check
  description: Report every mistake in an op set's schema files.
  entry: opforge check
  language: system
  args: [schema]
  pass_filenames: false
  files: \.ya?ml$
