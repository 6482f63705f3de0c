name: crashguard
on:
  pull_request:
  push: { branches: [main, master] } # the default branch: it fills the caches that pull requests share
permissions:
  contents: read
  checks: write
  pull-requests: write
  issues: write # only to create the label, if you name one
concurrency: { group: "crashguard-${{ github.ref }}", cancel-in-progress: true }
jobs:
  crash-risk:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: OWNER/crashguard@main
