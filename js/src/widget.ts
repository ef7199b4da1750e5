/** The entry points: anywidget's, and that of an exported page. */
import type { AnyWidget } from "@anywidget/types";
import type { Look } from "./explorer";
import { absentKernel, LiveKernel } from "./kernel";
import { mount } from "./views/app";

const widget: AnyWidget = () => {
  let kernel: LiveKernel;
  return {
    initialize({ model }) {
      kernel = new LiveKernel(model);
      return kernel.close;
    },
    render: ({ el }) => mount(el, kernel, null),
  };
};

export default widget;

export function show(host: HTMLElement, traits: Record<string, unknown>, look: Look | null): void {
  mount(host, absentKernel(traits), look);
}
