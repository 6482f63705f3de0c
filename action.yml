name: crashguard
description: Shows reviewers where a pull request may crash an Android app
branding: { icon: shield, color: red }

inputs:
  token:
    description: Posts the comment, the check run and the label. Without one, the annotations and summary still appear.
    default: ${{ github.token }}
  fail-on:
    description: Fail the job on `error`, `high` or `medium`. By default, `fail_on` of the base commit's settings decides.
    default: ""
  label:
    description: "A label to keep on the pull request while its risk is high. Creating it needs `issues: write`."
    default: ""
  comment:
    description: Whether to write a comment.
    default: "true"
  comment-author:
    description: The login that `token` posts as, if it is a GitHub App's, such as my-app[bot].
    default: ""
  pmd:
    description: Whether to install PMD for a request that changes Java.
    default: "true"

outputs:
  probability:
    description: The chance, from 0 to 1, that the pull request will need a crash fix.
    value: ${{ steps.assess.outputs.probability }}
  level:
    description: low, medium or high.
    value: ${{ steps.assess.outputs.level }}
  findings:
    description: The number of findings.
    value: ${{ steps.assess.outputs.findings }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.14"
        update-environment: false

    # -I keeps the checkout, which is the pull request's, out of Python's imports.
    - id: install
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -I -m venv "$RUNNER_TEMP/crashguard"
        if [ "$RUNNER_OS" = Windows ]; then programs=Scripts; else programs=bin; fi
        own="$RUNNER_TEMP/crashguard/$programs/python"
        "$own" -I -m pip install --quiet "${GITHUB_ACTION_PATH}[github]"
        echo "python=$own" >>"$GITHUB_OUTPUT"
        echo "cache=$(git rev-parse --path-format=absolute --git-common-dir)/crashguard" >>"$GITHUB_OUTPUT"

    # A request can read what was cached on its base branch and the default one, and nothing from other requests.
    - uses: actions/cache@v5
      with:
        path: ${{ steps.install.outputs.cache }}
        key: crashguard-${{ github.event.pull_request.base.sha || github.sha }}
        restore-keys: crashguard-

    - id: prepare
      shell: bash
      env:
        PYTHON: ${{ steps.install.outputs.python }}
        NoDefaultCurrentDirectoryInExePath: "1"
        GITHUB_TOKEN: ${{ inputs.token }}
      run: |
        "$PYTHON" -I -X utf8 -m crashguard pr --prepare

    - id: pmd
      if: inputs.pmd == 'true' && steps.prepare.outputs.java == 'true'
      uses: mamba-org/setup-micromamba@v3
      with:
        environment-name: crashguard-pmd
        create-args: pmd=7.19.0
        init-shell: none
        cache-environment: true

    - id: assess
      if: github.event.pull_request
      shell: bash
      env:
        PYTHON: ${{ steps.install.outputs.python }}
        NoDefaultCurrentDirectoryInExePath: "1" # or Windows would look for git.exe in the checkout first
        GITHUB_TOKEN: ${{ inputs.token }}
        PMD_PREFIX: ${{ steps.pmd.outputs.environment-path }}
        FAIL_ON: ${{ inputs.fail-on }}
        LABEL: ${{ inputs.label }}
        COMMENT: ${{ inputs.comment }}
        AUTHOR: ${{ inputs.comment-author }}
      run: |
        options=(pr)
        if [ -n "$PMD_PREFIX" ]; then export CRASHGUARD_PMD="$PMD_PREFIX/bin/pmd"; else options+=(--no-pmd); fi
        if [ -n "$FAIL_ON" ]; then options+=("--fail-on=$FAIL_ON"); fi
        if [ -n "$LABEL" ]; then options+=("--label=$LABEL"); fi
        if [ -n "$AUTHOR" ]; then options+=("--comment-author=$AUTHOR"); fi
        if [ "$COMMENT" != true ]; then options+=(--no-comment); fi
        "$PYTHON" -I -X utf8 -m crashguard "${options[@]}"
