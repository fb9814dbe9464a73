// Package examples holds the docs to the product: their scenarios load, their command lines parse, their links
// resolve, and what they run on a practice site ends as they say. It holds only tests.
package examples
