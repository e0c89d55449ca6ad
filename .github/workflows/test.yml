name: Test

on: [push, pull_request]

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    container: python:3.14 # Debian, whose chromium is a plain package.
    steps:
      - uses: actions/checkout@v6
      - run: .ci/run

  others:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: windows-latest, python: "3.14" }
          - { os: macos-latest, python: "3.14" }
          - { os: macos-15-intel, python: "3.13" }
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: python -m pip install -e ".[dev,jieba,ko,parquet,plot]"
      - run: python -m pytest
