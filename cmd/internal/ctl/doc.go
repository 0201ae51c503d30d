// Package ctl is the lifeguardctl command. It reads the command line, opens a
// viewer.Monitor on the chosen agents or recording, and prints what
// package view makes of it.
package ctl
