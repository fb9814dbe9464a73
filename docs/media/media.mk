.PHONY: media

# Records the README's GIF and screenshots from the real program. Needs vhs, ttyd, ffmpeg and tmux.
media: browser build
	docs/media/record bin/crosscheck store outage
