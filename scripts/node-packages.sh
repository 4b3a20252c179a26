#!/bin/sh
# Installs the npm packages that the tests and linters use into node_modules/, unless they are there.
set -eu
cd "$(dirname "$0")/.."
stamp=node_modules/.installed-lock.json
if ! cmp -s package-lock.json $stamp; then
    echo "Installing the packages in package.json with npm"
    npm ci --loglevel=error
    cp package-lock.json $stamp
fi
