export interface Rank {
  rank: string;
  host: string;
  profile: string;
  step_us: number;
  communication_us: number;
  exposed_us: number;
  waiting_us: number | null;
  last_in: number | null;
}

export interface RankTable {
  verdict: string;
  straggler: string | null;
  typical: string | null;
  steps: number[];
  ranks: Rank[];
  failed: { rank: string; error: string }[];
}

declare module "../../api/types" {
  interface Routes {
    ranks: { params: { profile: string }; answer: RankTable };
  }
}
