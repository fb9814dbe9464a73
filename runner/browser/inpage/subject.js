// Brings the part of the page that a screenshot is about into view, and gives its place in the viewport.
// It runs in Crosscheck's own world, where scrollBack then undoes the scrolling.
({parentOf, rootsOf, findInFrames}) => async (subjects) => {
  const frameOf = (element) => element.ownerDocument.defaultView?.frameElement;
  const above = (element) => parentOf(element) ?? frameOf(element);
  const isWholePage = (element) => element === document.body || element === document.documentElement;
  const isRendered = (element) => element.checkVisibility({visibilityProperty: true}) && element.getClientRects().length > 0;

  function placeOf(element) {
    let {left, top, width, height} = element.getBoundingClientRect();
    for (let frame = frameOf(element); frame; frame = frameOf(frame)) {
      const outer = frame.getBoundingClientRect();
      left += outer.left + frame.clientLeft;
      top += outer.top + frame.clientTop;
    }
    return {left, top, right: left + width, bottom: top + height};
  }

  function withText(text) {
    const found = [];
    rootsOf(document, (element) => {
      if (!element.firstElementChild && element.textContent.trim() === text && isRendered(element)) found.push(element);
    });
    return text && found.length === 1 ? found : [];
  }

  function elementsOf({selector, all, text}) {
    if (!selector) return withText(text);
    const matches = findInFrames(selector) ?? [];
    const shown = matches.filter((element) => isRendered(element) && !isWholePage(element));
    if (shown.length) return all ? shown : [shown[0]];
    // What is hidden or missing is shown by the place where it would be.
    let holder = matches[0];
    while (holder && !isRendered(holder)) holder = above(holder);
    if (holder) return isWholePage(holder) ? [] : [holder];
    const outer = selector.replace(/[\s>]+[^\s>]+\s*$/, '');
    return outer === selector ? [] : elementsOf({selector: outer});
  }

  let elements = [];
  subjects.some((subject) => (elements = elementsOf(subject)).length);
  if (!elements.length) return null;

  // Of a list too long to fit, the end is shown, where rows are usually added.
  const last = elements.at(-1), scrolled = [];
  const {left, top, right, bottom} = placeOf(last);
  const atCentre = last.getRootNode().elementFromPoint((left + right) / 2, (top + bottom) / 2);
  if (left < 0 || top < 0 || right > innerWidth || bottom > innerHeight || !last.contains(atCentre)) {
    for (let holder = above(last); holder; holder = above(holder)) {
      scrolled.push([holder, {left: holder.scrollLeft, top: holder.scrollTop, behavior: 'instant'}]);
    }
    last.scrollIntoView({block: bottom - top > innerHeight ? 'start' : 'center', inline: 'nearest', behavior: 'instant'});
  }
  const moved = scrolled.filter(([holder, was]) => holder.scrollLeft !== was.left || holder.scrollTop !== was.top);
  const nextFrame = () => new Promise((resolve) => { requestAnimationFrame(resolve); setTimeout(resolve, 100); });
  globalThis.scrollBack = async () => {
    delete globalThis.scrollBack;
    for (const [holder, was] of moved) holder.scrollTo(was);
    // The page hears of it at the next frame, which must not fall within the next call.
    if (moved.length) await nextFrame();
  };
  if (moved.length) {
    // Pages fade their parts in as those are scrolled to.
    await nextFrame();
    await nextFrame();
    const fading = document.getAnimations().filter((animation) => animation.effect?.getComputedTiming().endTime < Infinity);
    await Promise.race([Promise.allSettled(fading.map((animation) => animation.finished)), new Promise((resolve) => setTimeout(resolve, 1000))]);
  }
  const places = elements.slice(-1000).map(placeOf);
  const edge = (pick, side) => Math.round(pick(...places.map((place) => place[side])));
  return {Min: {X: edge(Math.min, 'left'), Y: edge(Math.min, 'top')}, Max: {X: edge(Math.max, 'right'), Y: edge(Math.max, 'bottom')}};
}
