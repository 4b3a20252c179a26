#!/bin/sh
# Checks all the JavaScript: its layout, ESLint's rules, and the types in its JSDoc comments.
set -u
cd "$(dirname "$0")/.." || exit
scripts/node-packages.sh || exit
PATH=$PWD/node_modules/.bin:$PATH
status=0
echo "lint: prettier"
prettier --log-level warn --check '{modules,scripts,tests}/**/*.{js,css,html}' || status=1
echo "lint: eslint"
eslint --max-warnings 0 || status=1
echo "lint: tsc"
tsc || status=1
exit $status
