# This job may write a commit status, so it runs the default branch's code and no other. The pull
# request is fetched for the names of its files: never check it out or install from it here.
name: Gate

on:
  pull_request_target:
    types: [opened, reopened, synchronize, edited, ready_for_review, converted_to_draft]
  workflow_run:
    workflows: [Review]
    types: [completed]

permissions: {}

concurrency:
  group: gate-${{ github.event.pull_request.number || github.event.workflow_run.display_title }}

jobs:
  gate:
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: read
      pull-requests: read
      statuses: write
    env:
      NUMBER: ${{ github.event.pull_request.number || github.event.workflow_run.display_title }}
      BRANCH: ${{ github.event.repository.default_branch }}
    steps:
      - id: pull
        name: Find the head, if the pull request targets the default branch
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          [[ "$NUMBER" =~ ^[0-9]+$ ]] || exit 1
          head=$(gh api "repos/$GITHUB_REPOSITORY/pulls/$NUMBER" --jq 'select(.base.ref == env.BRANCH) | .head.sha')
          echo "head=$head" >> "$GITHUB_OUTPUT"
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.event.repository.default_branch }}
          fetch-depth: 0
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: pip install ./core ./gate
      - id: gate
        name: Count the votes
        if: steps.pull.outputs.head != ''
        env:
          GH_TOKEN: ${{ github.token }}
          HEAD: ${{ steps.pull.outputs.head }}
        run: |
          git fetch --no-tags --no-recurse-submodules origin "refs/pull/$NUMBER/head"
          status=0
          ascops gate --base HEAD --head "$HEAD" --github "$GITHUB_REPOSITORY#$NUMBER" >> "$GITHUB_STEP_SUMMARY" || status=$?
          echo "status=$status" >> "$GITHUB_OUTPUT"
      - name: Post the status, even after a failure, so that an earlier pass does not linger
        if: always() && steps.pull.outputs.head != ''
        env:
          GH_TOKEN: ${{ github.token }}
          HEAD: ${{ steps.pull.outputs.head }}
          STATUS: ${{ steps.gate.outputs.status }}
        run: |
          case "$STATUS" in
            0) state=success text="Every touched module agrees" ;;
            1) state=pending text="Waiting for votes" ;;
            *) state=error text="The gate could not judge this change" ;;
          esac
          gh api "repos/$GITHUB_REPOSITORY/statuses/$HEAD" -f context=ascops/gate -f state="$state" \
            -f description="$text" -f target_url="$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID"
