name: belay
version: ${VERSION}
arch: ${ARCH}
section: web
maintainer: The Belay project
description: |-
  Does tasks in a real browser, within what you allowed
  Type a task, and a language model does it on the sites that you use. Every
  action is inside what the task needed, or you approved it.
depends:
  - libc6
  - libgtk-3-0
  - libwebkit2gtk-4.1-0
recommends:
  - chromium | chromium-browser | google-chrome-stable | microsoft-edge-stable | brave-browser
  - gnome-keyring | kwalletmanager | keepassxc
  - llama.cpp
  - xdg-utils
umask: 0o022
contents:
  - { src: build/bin/belay, dst: /usr/bin/belay }
  - { src: build/linux/belay.desktop, dst: /usr/share/applications/belay.desktop }
  - { src: assets/icon/icon.png, dst: /usr/share/icons/hicolor/512x512/apps/belay.png }
  - { src: assets/icon/icon.svg, dst: /usr/share/icons/hicolor/scalable/apps/belay.svg }
  - { src: build/.tools/stage/belay.bash, dst: /usr/share/bash-completion/completions/belay }
  - { src: build/.tools/stage/belay.zsh, dst: /usr/share/zsh/vendor-completions/_belay }
  - { src: build/.tools/stage/belay.fish, dst: /usr/share/fish/vendor_completions.d/belay.fish }
  - { src: docs/*.md, dst: /usr/share/doc/belay/ }
  - { src: assets/screen/vectors-license.txt, dst: /usr/share/doc/belay/vectors-license.txt }
