// Live scanning: sends a camera frame whenever the scene has changed and come to rest, one at a time.
import { post } from "./requests.js";
import { CHANGED, MOVING, difference, sketch } from "./scene.js";

const TICK_MS = 120;
const FRAME_SIDE = 1280;
const TIMEOUT_MS = 60_000;
// A hand never rests completely, so a scene that keeps moving is sent all the same.
const RESTLESS_MS = 1500;
// A scene that stays is asked about again, as focus improves, but ever more rarely.
const RECHECK_MS = { matched: 4000, unmatched: 1000, longest: 60_000 };
const RETRY_SECONDS = 3;
const CAMERA_PROBLEMS = {
  NotAllowedError: "The camera is blocked. Allow it for this site in your browser’s settings, and start it again.",
  NotFoundError: "This device has no camera.",
  NotReadableError: "The camera cannot start. Another app may be using it.",
};

const byId = (id) => document.getElementById(id);
const scanner = byId("scanner");
const video = scanner.querySelector("video");
const canvas = document.createElement("canvas");

let wanted = true; // false once the user has paused, or a fault has stopped it
let stream = null;
let opening = false;
let inFlight = false;
let previous = null; // the scene at the last tick
let scene = null; // the one that was last asked about: { sketch, recheckAt, rechecks }, until the camera leaves it
let leftAt = 0;
let notBefore = 0;
let trouble = ""; // why it waits until `notBefore`
let shown = null; // the identity of the answer on the page

function say(text) {
  if (byId("scan-status").textContent !== text) byId("scan-status").textContent = text;
}

function leaveScene() {
  scene = null;
  leftAt = performance.now();
  scanner.classList.toggle("is-stale", Boolean(shown));
}

function closeCamera() {
  stream?.getTracks().forEach((track) => track.stop());
  stream = video.srcObject = previous = null;
  leaveScene();
}

function stop(reason) {
  wanted = false;
  closeCamera();
  scanner.dataset.state = "stopped";
  byId("scan-problem").textContent = reason;
}

async function openCamera() {
  if (stream || opening || !wanted || document.hidden) return;
  if (!isSecureContext) return stop("Browsers allow live scanning only over HTTPS. Use a photo instead.");
  scanner.dataset.state = "starting";
  say("Starting the camera…");
  opening = true;
  try {
    stream = await navigator.mediaDevices.getUserMedia({ video: { facingMode: "environment", width: 1920, height: 1440 } });
  } catch (error) {
    return stop(CAMERA_PROBLEMS[error.name] ?? "The camera cannot start.");
  } finally {
    opening = false;
  }
  // The browser's question may have stayed open for a long time.
  if (!wanted || document.hidden) return closeCamera();
  stream.getVideoTracks()[0].addEventListener("ended", () => stop("The camera was disconnected."));
  video.srcObject = stream;
  video.autoplay = true;
  scanner.dataset.state = "scanning";
  leftAt = performance.now();
}

function capture() {
  const scale = Math.min(1, FRAME_SIDE / Math.max(video.videoWidth, video.videoHeight));
  canvas.width = Math.round(video.videoWidth * scale);
  canvas.height = Math.round(video.videoHeight * scale);
  const context = canvas.getContext("2d");
  context.imageSmoothingQuality = "high";
  context.drawImage(video, 0, 0, canvas.width, canvas.height);
  return new Promise((resolve) => canvas.toBlob(resolve, "image/jpeg", 0.85));
}

function show(reply, isCurrent) {
  if (reply.found) {
    // Writing the same answer again would make a screen reader repeat it, and move a link under a finger.
    if (reply.identity !== shown) byId("scan-answer").innerHTML = reply.answer;
    byId("scan-outlines").innerHTML = reply.outlines;
    byId("verdict").classList.toggle("is-good", reply.matched);
    byId("verdict").classList.toggle("is-warning", !reply.matched);
    shown = reply.identity;
  }
  // The last answer stays readable while the camera rests on something else.
  scanner.classList.toggle("is-stale", Boolean(shown) && !(reply.found && isCurrent));
}

async function ask(asked) {
  inFlight = true;
  notBefore = performance.now() + Number(scanner.dataset.gap);
  try {
    const body = new FormData();
    body.set("photo", await capture(), "frame.jpg");
    const reply = await post(location.href, body, { signal: AbortSignal.timeout(TIMEOUT_MS) });
    trouble = "";
    const pause = RECHECK_MS[reply.matched ? "matched" : "unmatched"] * 2 ** asked.rechecks++;
    asked.recheckAt = performance.now() + Math.min(pause, RECHECK_MS.longest);
    asked.status = reply.matched ? "Recognized." : reply.found ? "Not sure yet." : "Nothing recognized. Move closer.";
    show(reply, asked === scene);
  } catch (error) {
    if (!error.passing && error.name !== "TimeoutError") return stop(error.message);
    trouble = { 0: "The server cannot be reached.", 429: "Too many searches." }[error.status] ?? "The server is busy.";
    notBefore = performance.now() + 1000 * (error.retryAfter || RETRY_SECONDS);
  } finally {
    inFlight = false;
  }
}

function tick() {
  if (!stream || video.readyState < video.HAVE_CURRENT_DATA) return;
  const now = performance.now();
  const current = sketch(video);
  const isSteady = previous !== null && difference(previous, current) < MOVING;
  previous = current;
  if (scene && difference(scene.sketch, current) > CHANGED) leaveScene();
  const isDue = scene ? now >= scene.recheckAt : isSteady || now - leftAt > RESTLESS_MS;
  if (isDue && !inFlight && now >= notBefore) {
    scene ??= { sketch: current, recheckAt: 0, rechecks: 0 };
    ask(scene);
  }
  if (trouble && !inFlight) say(`${trouble} Trying again in ${Math.max(1, Math.ceil((notBefore - now) / 1000))} s.`);
  else say(scene ? (scene.status ?? "Looking…") : isSteady ? "Looking…" : "Hold still…");
}

video.addEventListener("resize", () => {
  if (!video.videoWidth) return;
  byId("camera-view").style.setProperty("--ratio", video.videoWidth / video.videoHeight);
  // A phone that is turned gives frames of another shape, which the outlines no longer fit.
  leaveScene();
});
byId("scan-pause").addEventListener("click", () => {
  stop("Paused. The camera is off.");
  byId("scan-start").focus();
});
byId("scan-start").addEventListener("click", () => {
  wanted = true;
  openCamera();
  byId("scan-pause").focus();
});
document.addEventListener("visibilitychange", () => (document.hidden ? closeCamera() : openCamera()));
setInterval(tick, TICK_MS);
openCamera();
