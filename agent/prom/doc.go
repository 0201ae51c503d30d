// Package prom exports pools to Prometheus, through the application's own
// registry.
//
// Every metric's name begins with lifeguard_pool_, and every series has a pool
// label. A pool is read when it is scraped, so exporting costs its tasks
// nothing. The histograms count every task, also while a pool times only a
// sample of them.
package prom
