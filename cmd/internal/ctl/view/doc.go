// Package view lays out a monitor's figures as text, for lifeguardctl's
// one-shot commands and its live view alike.
//
// All text passes through a [Sheet], which is the one place that keeps control
// sequences in users' names and errors away from the terminal.
package view
