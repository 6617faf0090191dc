import type { Profile } from "../../api/types";

const folder = ({ run }: Profile) => run.replace(/\/train$/, "").replace(/[^/]*$/, "");

/** Another run of the same format from the same folder if there is one, and else the nearest. */
export function likelyBaseline(profile: Profile, profiles: Profile[]): Profile {
  const rank = (other: Profile) => [
    Number(other.format !== profile.format),
    Number(folder(other) !== folder(profile)),
    Number(other.run === profile.run),
    Number(!/base/i.test(other.run)),
    Number(other.modified > profile.modified),
    Math.abs(other.modified - profile.modified),
  ];
  const others = profiles
    .filter(({ id }) => id !== profile.id)
    .map((other) => ({ other, rank: rank(other) }));
  others.sort((a, b) => a.rank.map((key, index) => key - b.rank[index]).find(Boolean) ?? 0);
  return others.at(0)?.other ?? profile;
}
