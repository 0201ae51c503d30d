// Package limit finds how many tasks a pool should have at work. It has no locks and no
// clock: the pool tells a [Controller] of each task that ends, and of the time.
package limit
