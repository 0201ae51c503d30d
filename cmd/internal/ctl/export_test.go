package ctl

// CommandWith is Command with a keyring other than the user's.
var CommandWith = command
