# Clones every student's repository and grades it with the hidden checks.
# It needs a secret named CLASS_TOKEN that can read the contents of those repositories.
name: Grade the class

on:
  workflow_dispatch:
    inputs:
      exercises:
        description: Exercises, separated by spaces
        required: true
      prefix:
        description: What the students' repository names start with, such as ml-homework1-
        required: true
      organization:
        description: The organization that owns them, if it is not this repository's
        required: false

permissions:
  contents: read

jobs:
  grade:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    steps:
      - name: Make sure that this repository is private
        env:
          VISIBILITY: ${{ github.event.repository.visibility }}
        run: |
          if [ "$VISIBILITY" != private ]; then
            echo "::error::Others could read the answers and the marks. Make this repository private."
            exit 1
          fi
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.13"
          cache: pip
          cache-dependency-path: .github/fairmark/pyproject.toml
      - name: Install the grader
        run: python -P -m pip install ./.github/fairmark
      - name: Clone the class
        shell: bash
        env:
          GH_TOKEN: ${{ secrets.CLASS_TOKEN }}
          ORGANIZATION: ${{ inputs.organization || github.repository_owner }}
          PREFIX: ${{ inputs.prefix }}
        run: |
          if [ -z "$GH_TOKEN" ]; then
            echo "::error::Give this repository a secret named CLASS_TOKEN."
            exit 1
          fi
          names=$(gh repo list --limit 100000 --json name,isTemplate \
            --jq '.[] | select(.isTemplate | not) | .name' -- "$ORGANIZATION")
          [[ "$PREFIX" != *[[:alnum:]] ]] || PREFIX+=- # homework1 must not match homework10
          mkdir "$RUNNER_TEMP/class"
          while read -r name; do
            repository="$ORGANIZATION/$name"
            [[ "${name,,}" == "${PREFIX,,}"?* && "${repository,,}" != "${GITHUB_REPOSITORY,,}" ]] || continue
            student=${name:${#PREFIX}}
            [[ "$student" == [[:alnum:]]* ]] || student=$name
            clone=(gh repo clone "$repository" "$RUNNER_TEMP/class/$student"
              -- --quiet --depth=1 --config=core.symlinks=false)
            # A repository that cannot be cloned stops the run: it must not count as missing.
            "${clone[@]}" </dev/null || { sleep 2; "${clone[@]}" </dev/null; }
          done <<<"$names"
          if [ -z "$(ls -A "$RUNNER_TEMP/class")" ]; then
            echo "::error::CLASS_TOKEN can see no repository with that prefix."
            exit 1
          fi
      - name: Grade
        shell: bash
        env:
          EXERCISES: ${{ inputs.exercises }}
        run: |
          read -ra exercises <<<"${EXERCISES//,/ }"
          options=(--out graded)
          [ ! -f roster.csv ] || options+=(--roster roster.csv)
          # The log names students' files, which must not be taken for workflow commands.
          token=$(python -P -c 'import secrets; print(secrets.token_hex())')
          echo "::stop-commands::$token"
          trap 'echo "::$token::"' EXIT
          grade batch "${options[@]}" -- "${exercises[@]}" "$RUNNER_TEMP/class" 2>&1
      - name: Keep the marks, the feedback and the class report
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: graded
          path: graded/
          if-no-files-found: ignore
