#!/bin/sh
# Stands in for Microsoft's C compiler and lib.exe under `./x check-windows`, which links nothing.
# It leaves each library that a build script asks for empty.
for argument; do
    case $argument in -out:*) : >"${argument#-out:}" ;; esac
done
