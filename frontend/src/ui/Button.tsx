import "./Button.css";
import type { ComponentProps } from "preact";
import { Icon, type IconName } from "./Icon";

type ButtonProps = Omit<ComponentProps<"button">, "class" | "type">;

export function Button(props: ButtonProps) {
  return <button type="button" class="button" {...props} />;
}

/** `label` is both the accessible name and the hint on hover. */
export function IconButton({
  icon,
  label,
  ...rest
}: ButtonProps & { icon: IconName; label: string }) {
  return (
    <button type="button" class="icon-button" aria-label={label} title={label} {...rest}>
      <Icon name={icon} />
    </button>
  );
}
