import { openProfile } from "../state/navigation";
import { loadProfiles, profileList, profileListError } from "../state/profiles";
import { Button } from "../ui/Button";
import { Message } from "../ui/Message";
import { EmptyLogdir } from "./EmptyLogdir";

/** Says why no profile is open. */
export function NoProfile() {
  const list = profileList.value;
  if (!list && profileListError.value) {
    return (
      <Message state="error" title="The profiles cannot be listed">
        <p>{profileListError.value}</p>
        <Button onClick={() => loadProfiles(true)}>Try again</Button>
      </Message>
    );
  }
  if (!list || list.scanning) return <Message state="loading" title="Looking for profiles" />;
  if (list.profiles.length === 0) return <EmptyLogdir list={list} />;
  return (
    <Message state="error" title="This profile is not in the logdir">
      <p class="muted">It was moved or deleted, or the link belongs to another TensorBoard.</p>
      <Button onClick={() => openProfile(null)}>Open the newest profile</Button>
    </Message>
  );
}
