name: Build and test

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  lint:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: Swatinem/rust-cache@v2
      - run: cargo xtask lint

  test:
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        godot: ["4.4.1", "4.5.1", "4.6.3", latest]
    steps:
      - uses: actions/checkout@v4
      - uses: Swatinem/rust-cache@v2
      - name: Install software rendering
        run: sudo apt-get update && sudo apt-get install --yes mesa-vulkan-drivers libgl1-mesa-dri libxcursor1 libxinerama1 libxrandr2 libxi6
      - name: Test
        env:
          GH_TOKEN: ${{ github.token }}
          WANTED: ${{ matrix.godot }}
        run: |
          if [[ $WANTED == latest ]]; then
            WANTED=$(gh api repos/godotengine/godot/releases --jq '.[].tag_name' | grep '^4\..*-stable$' | sort -V | tail -n 1)
          fi
          GODOT_VERSION=${WANTED%-stable} cargo xtask test
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: logs-${{ matrix.godot }}
          path: target/logs

  test-headless:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: Swatinem/rust-cache@v2
      - run: cargo xtask test --renderer headless

  library:
    strategy:
      fail-fast: false
      matrix:
        include:
          # The older Ubuntu keeps the library's need for glibc low.
          - { name: linux-x86_64, os: ubuntu-22.04, targets: x86_64-unknown-linux-gnu }
          - { name: linux-aarch64, os: ubuntu-22.04-arm, targets: aarch64-unknown-linux-gnu }
          - { name: windows, os: windows-latest, targets: x86_64-pc-windows-msvc aarch64-pc-windows-msvc }
          - { name: macos, os: macos-latest, targets: x86_64-apple-darwin aarch64-apple-darwin }
          - { name: ios, os: macos-latest, targets: aarch64-apple-ios }
          - { name: android, os: ubuntu-24.04, targets: aarch64-linux-android x86_64-linux-android }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: Swatinem/rust-cache@v2
        with:
          key: ${{ matrix.name }}
      - name: Use the NDK's linkers
        if: matrix.name == 'android'
        run: |
          tools=$ANDROID_NDK_LATEST_HOME/toolchains/llvm/prebuilt/linux-x86_64/bin
          echo "CARGO_TARGET_AARCH64_LINUX_ANDROID_LINKER=$tools/aarch64-linux-android24-clang" >>"$GITHUB_ENV"
          echo "CARGO_TARGET_X86_64_LINUX_ANDROID_LINKER=$tools/x86_64-linux-android24-clang" >>"$GITHUB_ENV"
      - name: Build
        env:
          TARGETS: ${{ matrix.targets }}
        run: |
          for target in $TARGETS; do
            rustup target add "$target"
            cargo xtask build --target "$target"
          done
      - name: Make it universal
        if: matrix.name == 'macos'
        run: |
          library=addons/dissolve/bin/macos/libdissolve.dylib
          lipo -create target/*-apple-darwin/release/libdissolve.dylib -output "$library"
          codesign --force --sign - "$library"
      - uses: actions/upload-artifact@v4
        with:
          name: library-${{ matrix.name }}
          path: addons/dissolve/bin

  web:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: mymindstorm/setup-emsdk@v14
        with:
          version: 4.0.20
      - run: rustup toolchain install nightly --profile minimal --component rust-src
      - name: Build for exports without threads
        env:
          RUSTUP_TOOLCHAIN: nightly
        run: cargo xtask build --target wasm32-unknown-emscripten
      - uses: actions/upload-artifact@v4
        with:
          name: library-web
          path: addons/dissolve/bin

  dist:
    needs: [lint, test, test-headless, library, web]
    runs-on: ubuntu-22.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          pattern: library-*
          merge-multiple: true
          path: addons/dissolve/bin
      - run: cargo xtask dist
      - uses: actions/upload-artifact@v4
        with:
          name: dissolve
          path: target/dist/*.zip
