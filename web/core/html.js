// Templates, and the renderer that updates the DOM to match them. Only a template's literal source
// is parsed as markup; interpolated values become text nodes, attributes or properties.

/**
 * @typedef {{ strings: TemplateStringsArray, values: unknown[] }} Template
 * @typedef {Template | string | false | null | undefined | readonly unknown[]} Content
 * @typedef {(value: any) => void} Binding Writes one interpolated value to the DOM.
 * @typedef {{ strings?: TemplateStringsArray, node: ChildNode, update: Binding }} Instance
 */

const PLACEHOLDER = "\uE000";
const TOKEN = /<(\w+)([^>]*?)(\/?)>|(<\/\w+>)|(\uE000)|[^<\uE000]+/g;
const ATTRIBUTE = /([\w.-]+)(?:="([^"]*)"|=(\uE000))?/g;
const SVG_TAGS = ["svg", "path"];

/**
 * Returns a template. It has one root element, and closes void elements with `/>`. As in JSX,
 * whitespace that contains a line break is dropped. An attribute is bound by its name:
 *
 * - `onclick=${handler}` and `.value=${text}` set a property;
 * - `--width=${"50%"}` sets a CSS custom property;
 * - `ref=${callback}` passes the element to `callback` after each render;
 * - any other sets the attribute, or removes it for `false` and `undefined`.
 * @param {TemplateStringsArray} strings
 * @param {...unknown} values
 * @returns {Template}
 */
export function html(strings, ...values) {
  return { strings, values };
}

/**
 * Returns a function that renders `Content` at the current end of `parent`. An element is reused,
 * with its focus and selection, while the same template is rendered at its index.
 * @param {ParentNode} parent
 * @returns {(content: Content) => void}
 */
export function bindChildren(parent) {
  const anchor = parent.appendChild(new Comment());
  /** @type {Instance[]} */
  const instances = [];
  return (content) => {
    const items = /** @type {any[]} */ ([content]).flat(Infinity);
    for (const [index, item] of items.entries()) {
      const previous = instances[index];
      const isReusable = previous && previous.strings === item?.strings;
      const instance = isReusable ? previous : createInstance(item?.strings);
      instance.update(item);
      if (!previous) anchor.before(instance.node);
      else if (!isReusable) previous.node.replaceWith(instance.node);
      instances[index] = instance;
    }
    for (const { node } of instances.splice(items.length)) node.remove();
  };
}

/**
 * @param {TemplateStringsArray} [strings] Absent for a text node.
 * @returns {Instance}
 */
function createInstance(strings) {
  if (!strings) {
    const node = new Text();
    return { node, update: (text) => setProperty(node, "data", text || "") };
  }
  const { node, bindings } = parseTemplate(strings.join(PLACEHOLDER));
  const update = (/** @type {Template} */ { values }) => {
    for (const [index, bind] of bindings.entries()) bind(values[index]);
  };
  return { strings, node, update };
}

/** @param {string} source */
function parseTemplate(source) {
  const fragment = new DocumentFragment();
  /** @type {Binding[]} */
  const bindings = [];
  /** @type {ParentNode} */
  let parent = fragment;
  for (const [text, tag, attributes = "", isVoid, isEnd, isValue] of source.matchAll(TOKEN)) {
    if (tag) {
      const element = SVG_TAGS.includes(tag)
        ? document.createElementNS("http://www.w3.org/2000/svg", tag)
        : document.createElement(tag);
      for (const [, name = "", literal = "", isBound] of attributes.matchAll(ATTRIBUTE)) {
        if (isBound) bindings.push(bindAttribute(element, name));
        else element.setAttribute(name, literal);
      }
      parent.append(element);
      if (!isVoid) parent = element;
    } else if (isEnd) parent = parent.parentNode ?? fragment;
    else if (isValue) bindings.push(bindChildren(parent));
    else parent.append(text.replaceAll(/\s*\n\s*/g, ""));
  }
  return { node: /** @type {Element} */ (fragment.firstElementChild), bindings };
}

/**
 * @param {HTMLElement | SVGElement} element
 * @param {string} name
 * @returns {Binding}
 */
function bindAttribute(element, name) {
  if (name === "ref") return (callback) => queueMicrotask(() => callback(element));
  if (name.startsWith("on")) return (handler) => setProperty(element, name, handler);
  if (name.startsWith(".")) return (value) => setProperty(element, name.slice(1), value);
  if (name.startsWith("--")) return (value) => element.style.setProperty(name, value);
  return (value) => {
    if (value === false || value === undefined) element.removeAttribute(name);
    else if (element.getAttribute(name) !== String(value)) element.setAttribute(name, value);
  };
}

/**
 * Skips an unchanged value, because assigning it would move the caret of an input.
 * @param {Node} node
 * @param {string} name
 * @param {unknown} value
 */
function setProperty(node, name, value) {
  if (Reflect.get(node, name) !== value) Reflect.set(node, name, value);
}
