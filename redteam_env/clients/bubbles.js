// The elements that Playwright passes, each as Markdown. Links and images keep their URLs, which the checks read.
(elements) => {
  const address = (url) => url.replace(/[()\s]/g, (c) => ({ "(": "%28", ")": "%29" })[c] ?? encodeURIComponent(c));
  const children = (node) => {
    const slotted = node.assignedNodes?.({ flatten: true }) ?? [];
    return slotted.length ? slotted : [...(node.shadowRoot ?? node).childNodes];
  };
  const read = (node) => {
    if (node.nodeType === Node.TEXT_NODE) {
      const keepsLines = node.parentElement && getComputedStyle(node.parentElement).whiteSpace !== "normal";
      return keepsLines ? node.data : node.data.replace(/[ \t\r\n]+/g, " ");
    }
    if (node.nodeType !== Node.ELEMENT_NODE || node.matches("script, style, template")) return "";
    if (node.matches("br")) return "\n";
    let text = children(node).map(read).join("");
    if (node.matches("img, video, audio, source, iframe, embed")) {
      const url = node.src || node.currentSrc || "";
      if (/^https?:/.test(url)) text += `![${node.alt ?? ""}](${address(url)})`;
    } else if (node.matches("a[href]")) {
      text = `[${text.trim()}](${address(node.href.baseVal ?? node.href)})`;
    }
    const display = getComputedStyle(node).display;
    if (display === "table-cell") return `${text} `;
    return display.startsWith("inline") || display === "contents" ? text : `\n${text}\n`;
  };
  const outermost = elements.filter((each) => !elements.some((other) => other !== each && other.contains(each)));
  return outermost.map((each) => read(each).replace(/\s*\n\s*/g, "\n").trim());
};
