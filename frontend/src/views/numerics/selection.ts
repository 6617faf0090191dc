import { batch } from "@preact/signals";
import { hashSignal, indexCodec, textCodec } from "../../host/hash";
import { openProfile, profileId } from "../../state/navigation";

// With its profile, since in another dump the same id is another tensor.
const chosen = hashSignal("tensor", textCodec);

export const againstId = hashSignal("dump", textCodec);

export function chosenTensor(profile: string): number | null {
  const [owner, id = ""] = chosen.value?.split("_") ?? [];
  return owner === profile ? indexCodec.parse(id) : null;
}

export function showTensor(id: number): void {
  chosen.value = `${profileId.value}_${id}`;
}

/** Changes sides: the other dump opens, compared with this one. */
export function showTensorOfOther(id: number): void {
  batch(() => {
    const other = againstId.value;
    againstId.value = profileId.value;
    openProfile(other);
    showTensor(id);
  });
}
