# Reports changes that no commit of ours causes. A failed run is the report: nothing is written.
name: Upstream

on:
  schedule:
    - cron: "17 4 * * 1"
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash # Named, so that a pipe fails with any of its commands.

jobs:
  siyuan-drift:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: stable
      - name: Find SiYuan's latest release
        id: latest
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release view --repo siyuan-note/siyuan --json tagName --jq '"tag=" + .tagName' >>"$GITHUB_OUTPUT"
      - uses: actions/checkout@v5
        with:
          repository: siyuan-note/siyuan
          ref: ${{ steps.latest.outputs.tag }}
          path: siyuan
          sparse-checkout: kernel
          persist-credentials: false
      - name: Compare it with the record
        env:
          TAG: ${{ steps.latest.outputs.tag }}
        run: |
          printf '## SiYuan %s\n\n' "$TAG" >>"$GITHUB_STEP_SUMMARY"
          go run ./deploy/compat/drift siyuan | sed 's/^/    /' | tee -a "$GITHUB_STEP_SUMMARY"

  vulnerabilities:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: stable
      - run: go run golang.org/x/vuln/cmd/govulncheck@latest ./...
