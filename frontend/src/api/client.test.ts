import { afterEach, expect, test, vi } from "vitest";
import { request, routeUrl, sendEarly, UnreadableProfile } from "./client";

afterEach(() => vi.unstubAllGlobals());

function answerWith(...responses: Response[]) {
  const fetch = vi.fn(async (_url: string) => responses.shift());
  vi.stubGlobal("fetch", fetch);
  return fetch;
}

test("an empty list is sent, and a missing value is not", () => {
  expect(
    routeUrl("slices", { tracks: [0, 3], counters: [], a: undefined, b: false, c: true }),
  ).toBe("slices?tracks=0%2C3&counters=&c=1");
});

test("waits out a conversion, reports progress, and asks to retry only once", async () => {
  const progress = { progress: 0.5, stage: "Reading" };
  const fetch = answerWith(Response.json(progress, { status: 202 }), Response.json({ slices: 3 }));
  const onProgress = vi.fn();
  expect(await request("overview", { profile: "a" }, { retry: true, onProgress })).toEqual({
    slices: 3,
  });
  expect(onProgress.mock.calls).toEqual([[progress]]);
  expect(fetch.mock.calls.map(([url]) => url)).toEqual([
    "overview?profile=a&retry=1",
    "overview?profile=a",
  ]);
});

test("errors carry the server's words, or else its status", async () => {
  answerWith(
    Response.json({ error: "empty file" }, { status: 422 }),
    new Response("<html>", { status: 500 }),
  );
  await expect(request("overview", { profile: "a" })).rejects.toEqual(
    new UnreadableProfile("empty file"),
  );
  await expect(request("overview", { profile: "a" })).rejects.toThrow("status 500");
});

test("an abort ends the polling", async () => {
  const fetch = answerWith(Response.json({}, { status: 202 }), Response.json({}, { status: 202 }));
  const controller = new AbortController();
  const options = { signal: controller.signal, onProgress: () => controller.abort() };
  await expect(request("overview", { profile: "a" }, options)).rejects.toThrow("aborted");
  expect(fetch.mock.calls.length).toBeLessThanOrEqual(2);
});

test("at most four requests are in flight, also when some fail", async () => {
  let running = 0;
  let most = 0;
  vi.stubGlobal("fetch", async (url: string) => {
    most = Math.max(most, ++running);
    await new Promise((resume) => setTimeout(resume));
    running--;
    return Response.json({}, { status: url.endsWith("0") ? 404 : 200 });
  });
  const requests = Array.from({ length: 50 }, (_, id) => request("slice", { profile: "a", id }));
  const results = await Promise.allSettled(requests);
  expect(results.filter(({ status }) => status === "fulfilled")).toHaveLength(45);
  expect(most).toBe(4);
});

test("an early answer serves one request", async () => {
  answerWith(Response.json({ slices: 1 }), Response.json({ slices: 2 }));
  sendEarly("overview", { profile: "a" });
  expect(await request("overview", { profile: "a" })).toEqual({ slices: 1 });
  expect(await request("overview", { profile: "a" })).toEqual({ slices: 2 });
});
