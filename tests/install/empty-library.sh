#!/bin/sh
# Stands in for Microsoft's lib.exe under `./x check-windows`, which links nothing.
for argument; do
    case $argument in -out:*) : >"${argument#-out:}" ;; esac
done
