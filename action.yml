name: helm rdiff
description: Previews a Helm upgrade, and keeps one comment on the pull request up to date with the report.

inputs:
  args:
    description: What follows `helm rdiff`, starting with the command. Quotes group words; nothing is expanded.
    required: true
  key:
    description: Tells this preview's comment from those of others on the same pull request.
    default: preview
  pull-request:
    description: The number of the pull request.
    default: ${{ github.event.pull_request.number }}
  token:
    description: A token that may write comments.
    default: ${{ github.token }}
  working-directory:
    description: The folder to run in.
    default: .

runs:
  using: composite
  steps:
    - shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: '"$GITHUB_ACTION_PATH/scripts/comment"'
      env:
        RDIFF_ARGS: ${{ inputs.args }}
        RDIFF_KEY: ${{ inputs.key }}
        RDIFF_PULL_REQUEST: ${{ inputs.pull-request }}
        RDIFF_TOKEN: ${{ inputs.token }}
