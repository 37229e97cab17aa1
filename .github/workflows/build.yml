name: Build and test

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

env:
  EMSCRIPTEN: 4.0.20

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

  test-exports:
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        platform: [windows, web, linux-arm64]
    steps:
      - uses: actions/checkout@v4
      - uses: Swatinem/rust-cache@v2
        with:
          key: ${{ matrix.platform }}
      - uses: mymindstorm/setup-emsdk@v14
        if: matrix.platform == 'web'
        with:
          version: ${{ env.EMSCRIPTEN }}
      - run: cargo xtask test --platform ${{ matrix.platform }}
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: logs-${{ matrix.platform }}
          path: target/logs

  # These need their makers' own linkers. `dist --all` builds the others.
  library:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { name: windows, os: windows-latest, targets: aarch64-pc-windows-msvc }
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
        run: for target in $TARGETS; do cargo xtask build --target "$target"; done
      - uses: actions/upload-artifact@v4
        with:
          name: library-${{ matrix.name }}
          path: addons/dissolve/bin

  dist:
    needs: library
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: Swatinem/rust-cache@v2
      - uses: mymindstorm/setup-emsdk@v14
        with:
          version: ${{ env.EMSCRIPTEN }}
      - uses: actions/download-artifact@v4
        with:
          pattern: library-*
          merge-multiple: true
          path: addons/dissolve/bin
      # First, as an export packs a zip of its own.
      - run: cargo xtask demo --web --no-serve
      - uses: actions/upload-pages-artifact@v3
        with:
          path: target/gallery
      - run: cargo xtask dist --all
      - uses: actions/upload-artifact@v4
        with:
          name: dissolve
          path: target/dist/*.zip

  release:
    if: github.ref_type == 'tag'
    needs: [lint, test, test-headless, test-exports, dist]
    runs-on: macos-latest
    permissions:
      contents: write
    env:
      CERTIFICATE: ${{ secrets.APPLE_CERTIFICATE }}
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: dissolve
      - name: Check that the tag is the zip's version
        run: test -f "dissolve-${GITHUB_REF_NAME#v}.zip"
      - uses: apple-actions/import-codesign-certs@v3
        if: env.CERTIFICATE != ''
        with:
          p12-file-base64: ${{ secrets.APPLE_CERTIFICATE }}
          p12-password: ${{ secrets.APPLE_CERTIFICATE_PASSWORD }}
      - name: Sign the macOS library, and notarise it if there are keys
        env:
          APPLE_ID: ${{ secrets.APPLE_ID }}
          TEAM: ${{ secrets.APPLE_TEAM_ID }}
          PASSWORD: ${{ secrets.APPLE_APP_PASSWORD }}
        run: |
          library=addons/dissolve/bin/macos/libdissolve.dylib
          unzip dissolve-*.zip "$library"
          if [[ -n $CERTIFICATE ]]; then
            codesign --force --timestamp --options runtime --sign "Developer ID Application" "$library"
            zip library.zip "$library"
            xcrun notarytool submit library.zip --apple-id "$APPLE_ID" --team-id "$TEAM" --password "$PASSWORD" --wait |
              tee /dev/stderr | grep 'status: Accepted'
          else
            codesign --force --sign - "$library"
          fi
          zip dissolve-*.zip "$library"
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" dissolve-*.zip --repo "$GITHUB_REPOSITORY" --generate-notes

  gallery:
    needs: release
    runs-on: ubuntu-24.04
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.page.outputs.page_url }}
    steps:
      - id: page
        uses: actions/deploy-pages@v4
