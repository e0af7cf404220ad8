# A review's event has no write access on a fork's pull request. This run only wakes the Gate
# workflow, which reads the pull request's number from its title.
name: Review
run-name: ${{ github.event.pull_request.number }}

on:
  pull_request_review:
    types: [submitted, edited, dismissed]

permissions: {}

jobs:
  wake-the-gate:
    runs-on: ubuntu-24.04
    steps:
      - run: "true"
