package browsertest

import (
	"net/http"

	"golang.org/x/net/websocket"
)

// Sockets takes WebSockets from any origin. It passes each message to heard, and then sends it back.
func Sockets(heard func(message string)) http.Handler {
	return websocket.Server{Handler: func(conn *websocket.Conn) {
		for message := ""; websocket.Message.Receive(conn, &message) == nil; {
			heard(message)
			_ = websocket.Message.Send(conn, message)
		}
	}}
}
