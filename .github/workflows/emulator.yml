name: Emulator

# The test suite explores a simulated phone. This explores a real app on a real emulator.
on:
  workflow_dispatch:
  schedule:
    - cron: "17 3 * * 1"
  pull_request:
    paths: ["crashguard/appq/built/device/**"]

permissions:
  contents: read

jobs:
  explore:
    runs-on: ubuntu-latest
    timeout-minutes: 25
    strategy:
      fail-fast: false
      matrix:
        api-level: [28, 34]
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.14"
      - run: pip install ".[apk]"
      - run: npm pack android-apidemos@5.0.0 && tar xzf android-apidemos-5.0.0.tgz
      - name: Let the emulator use KVM
        run: sudo chmod a+rw /dev/kvm
      - uses: reactivecircus/android-emulator-runner@v2
        with:
          api-level: ${{ matrix.api-level }}
          arch: x86_64
          script: |
            adb shell settings list system | grep rotation | sort > before.txt
            appq grade package/apks/ApiDemos-debug.apk --format json --html appq.html --artifacts appq > appq.json
            jq -e '.explored and .coverage.stuck == null and .figures.activities_reached >= 3' appq.json
            jq -e '[.exploration.screens[].trials[]] | unique == ["background", "kill", "leave", "rotate"]' appq.json
            adb shell settings list system | grep rotation | sort | diff before.txt -
            test -z "$(adb shell pm list packages io.appium.android.apis)"
      - uses: actions/upload-artifact@v6
        if: always()
        with:
          name: appq-${{ matrix.api-level }}
          path: appq*
