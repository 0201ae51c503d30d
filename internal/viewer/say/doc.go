// Package say puts what a viewer knows into words, so that the window and the
// terminal say the same. Its rows are ready to show: the text is on one line and
// safe, and a figure that is not known is [human.Unknown], never 0.
package say
