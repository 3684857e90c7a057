name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        command: [test, install-test]
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal -c clippy -c rustfmt && rustup default 1.95
      - run: ./x ${{ matrix.command }}

  windows:
    runs-on: windows-2022
    timeout-minutes: 60
    env:
      RGRAPH_DEVICE: llvmpipe
      CHROMIUM: C:\Program Files\Google\Chrome\Application\chrome.exe
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - id: msys
        uses: msys2/setup-msys2@v2
        with:
          msystem: ucrt64
          pacboy: >-
            mesa:p vulkan-loader:p vulkan-validation-layers:p
            glslang:p shaderc:p spirv-tools:p graphviz:p ninja:p
      # The runner is an administrator, for whom the loader ignores VK_DRIVER_FILES and VK_LAYER_PATH.
      - name: Register lavapipe and the validation layer
        shell: pwsh
        env:
          PREFIX: ${{ steps.msys.outputs.msys2-location }}\ucrt64
        run: |
          $manifests = @{ Drivers = 'lvp_icd*.json'; ExplicitLayers = 'VkLayer_khronos_validation.json' }
          foreach ($kind in $manifests.Keys) {
            $file = Get-ChildItem $env:PREFIX -Recurse -Filter $manifests[$kind] | Select-Object -First 1
            if (-not $file) { throw "there is no $($manifests[$kind])" }
            reg add "HKLM\SOFTWARE\Khronos\Vulkan\$kind" /v $file.FullName /t REG_DWORD /d 0 /f
          }
          python -m pip install --no-deps --target "$env:RUNNER_TEMP\slang" slangtorch==1.3.22
          "$env:RUNNER_TEMP\slang\slangtorch\bin", "$env:PREFIX\bin" | Add-Content $env:GITHUB_PATH
      - name: Install the npm packages of the tests
        run: git ls-files '*/package-lock.json' | while read -r lock; do npm ci --ignore-scripts --prefix "$(dirname "$lock")"; done
      - run: cargo test --workspace --locked --no-fail-fast
