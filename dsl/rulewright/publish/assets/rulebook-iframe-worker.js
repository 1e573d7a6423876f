// A page opened from disk may not start a web worker, so there the search runs in a hidden frame.
// It starts when the search box is first used, because indexing a large book takes a moment.
// Material fetches a script for this from a CDN unless one with "iframe-worker" in its name is given.
if (location.protocol === "file:") {
  window.Worker = class extends EventTarget {
    constructor(url) {
      super();
      const frame = Object.assign(document.createElement("iframe"), { hidden: true });
      this.ready = new Promise((resolve) => {
        const start = () => {
          if (frame.isConnected) return;
          const inner = document.body.appendChild(frame).contentWindow;
          inner.postMessage = (data) => this.dispatchEvent(new MessageEvent("message", { data }));
          const script = inner.document.createElement("script");
          Object.assign(script, { src: url, onload: () => resolve(inner) });
          inner.document.head.appendChild(script);
        };
        document.querySelector(".md-search__input").addEventListener("focus", start);
      });
    }

    postMessage(data) {
      this.ready.then((inner) => inner.dispatchEvent(new MessageEvent("message", { data })));
    }
  };
}
