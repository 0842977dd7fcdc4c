package main

// The container image has no zone files, and without these TZ would be ignored there.
import _ "time/tzdata"
