// deferPopups has window.open start on a blank page, which goes on to its address once connect.go follows the popup.
function deferPopups() {
  const patience = 5000;
  const {apply} = Reflect;
  const later = setTimeout;
  globalThis.open = new Proxy(open, {
    apply(original, self, args) {
      const [address, name, features] = args;
      const to = address && URL.parse(address, document.baseURI);
      if (!to?.protocol?.startsWith('http') || /^_(self|top|parent)$/i.test(name) || /noopener|noreferrer/i.test(features)) {
        return apply(original, self, args);
      }
      const popup = apply(original, self, ['', name, features]);
      if (!popup) return popup;
      try {
        if (popup.top === popup && popup.location.href === 'about:blank') {
          let gone = false;
          const go = () => gone || (gone = true, popup.location.replace(to.href));
          popup[Symbol.for('crosscheck.followed')] = go;
          later(go, patience);
          return popup;
        }
      } catch {
        // The name is that of another origin's window.
      }
      popup.location.href = to.href;
      return popup;
    },
  });
}
