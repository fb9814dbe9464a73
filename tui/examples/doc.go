// Package examples checks the docs against the product: their scenarios load, their command lines parse, their links
// resolve, and what they run on a practice site ends as they say. It holds only tests.
package examples
