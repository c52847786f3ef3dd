# The legacy form, as it is the only one that both Helm 3 and Helm 4 load.
name: rdiff
version: 0.2.0
usage: show what an upgrade will do to the live cluster
description: Shows what `helm upgrade` will change, what was edited outside Helm, and why the upgrade would fail.
command: $HELM_PLUGIN_DIR/bin/helm-rdiff
hooks:
  install: '"$HELM_PLUGIN_DIR/scripts/install"'
  update: '"$HELM_PLUGIN_DIR/scripts/install" --update'
  # Removes the entries that `helm rdiff setup` adds. It is inline because our folder is gone by then.
  delete: 'plugins=$(dirname "$HELM_PLUGIN_DIR") && rm -rf "$plugins/rdiff-as-diff" "$plugins/rdiff-post-render"'
