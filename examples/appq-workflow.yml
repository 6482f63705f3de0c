name: appq
on: pull_request
permissions: { contents: read, checks: write, pull-requests: write }
concurrency: { group: "appq-${{ github.ref }}", cancel-in-progress: true }
jobs:
  grade:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      # The head, not GitHub's merge commit: a crash's line numbers must be those of the pull request.
      - uses: actions/checkout@v6
        with: { ref: "${{ github.event.pull_request.head.sha }}", fetch-depth: 0, persist-credentials: false }
      - uses: actions/setup-java@v5
        with: { distribution: temurin, java-version: "17" }
      - uses: actions/setup-python@v6
        with: { python-version: "3.14" }
      - run: pip install "crashguard[apk] @ git+https://github.com/OWNER/crashguard@main"
      - run: ./gradlew assembleDebug
      - name: Let the emulator use KVM
        run: sudo chmod a+rw /dev/kvm
      - uses: reactivecircus/android-emulator-runner@v2
        env:
          GITHUB_TOKEN: ${{ github.token }}
          # If .appq.toml has a login. A fork's job gets no secrets.
          APP_USER: ${{ secrets.APP_USER }}
          APP_PASSWORD: ${{ secrets.APP_PASSWORD }}
        with:
          api-level: 34
          arch: x86_64
          # Each line of a script runs as its own command, so this stays one line.
          script: appq grade app/build/outputs/apk/debug/app-debug.apk --pr --fail-on crash --seconds 900 --html appq.html --junit appq.xml -o appq.json --artifacts appq
      - uses: actions/upload-artifact@v6
        if: always()
        with: { name: appq, path: "appq*", if-no-files-found: ignore }
