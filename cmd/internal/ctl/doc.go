// Package ctl is the lifeguardctl command. It reads the command line, opens a
// monitor from package state on the chosen agents or recording, and prints what
// package view makes of it.
package ctl
