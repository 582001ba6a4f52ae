/** The skeleton in 3D, on a floor, with a camera that can be moved around it. */

import {
  Box3,
  BoxGeometry,
  type BufferGeometry,
  Color,
  CylinderGeometry,
  DirectionalLight,
  Fog,
  DataTexture,
  MeshBasicMaterial,
  PlaneGeometry,
  RepeatWrapping,
  HemisphereLight,
  Mesh,
  MeshLambertMaterial,
  PerspectiveCamera,
  Scene,
  SphereGeometry,
  Vector3,
  WebGLRenderer,
} from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import { type Bone, type Joint, type Pose, type Side, SIDE_COLOURS } from "../playback/pose";

const BACKGROUND = "#111a2b";
const UP = new Vector3(0, 1, 0);
const FLOOR_M = 20;
const TILE_M = 0.25;
/** From the child: to one side and a little above, which shows the depth that the video can't. */
const VIEW_DIRECTION = new Vector3(0.55, 0.25, 1).normalize();

export class PoseScene {
  readonly #renderer: WebGLRenderer;
  readonly #scene = new Scene();
  readonly #camera = new PerspectiveCamera(35, 1, 0.05, 50);
  readonly #controls: OrbitControls;
  readonly #joints = new Map<Joint, Mesh>();
  readonly #bones = new Map<Bone, Mesh>();
  readonly #head = new Mesh(
    new SphereGeometry(0.075, 20, 14),
    new MeshLambertMaterial({ color: SIDE_COLOURS.middle }),
  );
  #frame: number | null = null;

  /** Null where the browser has no WebGL. */
  static create(pose: Pose): PoseScene | null {
    const canvas = document.createElement("canvas");
    const context = canvas.getContext("webgl2", { antialias: true });
    return context && new PoseScene(pose, canvas, context);
  }

  private constructor(
    private pose: Pose,
    readonly canvas: HTMLCanvasElement,
    context: WebGL2RenderingContext,
  ) {
    canvas.role = "img";
    canvas.ariaLabel = "The skeleton in 3D";
    this.#renderer = new WebGLRenderer({ canvas, context });
    this.#controls = new OrbitControls(this.#camera, canvas);
    this.#buildRoom();
    this.#buildFigure();
    this.#aim();
    this.#controls.addEventListener("change", () => this.#render());
    new ResizeObserver(() => this.#resize()).observe(canvas);
  }

  show(pose: Pose, frame: number): void {
    if (pose === this.pose && frame === this.#frame) return;
    if (pose !== this.pose) {
      this.pose = pose;
      this.#buildFigure();
      this.#aim();
    }
    this.#frame = frame;
    for (const [joint, mesh] of this.#joints) {
      const point = this.pose.xyz_m(frame, joint);
      mesh.visible = point !== null;
      if (point) mesh.position.fromArray(point);
    }
    for (const [bone, mesh] of this.#bones) {
      const [from, to] = [this.#joints.get(bone.from), this.#joints.get(bone.to)];
      mesh.visible = Boolean(from?.visible && to?.visible);
      if (from && to) stretch(mesh, from.position, to.position);
    }
    const [left, right] = [...this.#joints]
      .filter(([{ name }]) => name.endsWith("_ear"))
      .map(([, mesh]) => mesh);
    this.#head.visible = Boolean(left?.visible && right?.visible);
    if (left && right) this.#head.position.lerpVectors(left.position, right.position, 0.5);
    this.#render();
  }

  resetView(): void {
    this.#controls.reset();
  }

  #buildRoom(): void {
    const sun = new DirectionalLight("white", 1.5);
    sun.position.set(1, 3, 2);
    this.#scene.background = new Color(BACKGROUND);
    this.#scene.add(new HemisphereLight("white", "#64748b", 2), sun, tiledFloor());
  }

  /** Anew for each pose, since one may have fingers and the next none. */
  #buildFigure(): void {
    for (const parts of [this.#joints, this.#bones]) {
      for (const mesh of parts.values()) mesh.removeFromParent().geometry.dispose();
      parts.clear();
    }
    const part = (shape: BufferGeometry, side: Side) =>
      new Mesh(shape, new MeshLambertMaterial({ color: SIDE_COLOURS[side] }));
    const ball = new SphereGeometry(0.026, 12, 8);
    const cube = new BoxGeometry(0.044, 0.044, 0.044);
    const rod = new CylinderGeometry(0.012, 0.012, 1, 8);
    const [knuckle, finger] = [new SphereGeometry(0.006, 6, 4), new CylinderGeometry(0.004, 0.004, 1, 6)];
    for (const joint of this.pose.joints) {
      const shape = joint.ofHand ? knuckle : joint.side === "right" ? cube : ball;
      this.#joints.set(joint, part(shape, joint.side));
    }
    for (const bone of this.pose.bones)
      this.#bones.set(bone, part(bone.from.ofHand ? finger : rod, bone.side));
    this.#scene.add(this.#head, ...this.#joints.values(), ...this.#bones.values());
  }

  /** Takes in everywhere that the child goes, so that the camera needn't move during the recording. */
  #aim(): void {
    const reach = new Box3();
    const frameCount = this.pose.index.time_s.length;
    for (let frame = 0; frame < frameCount; frame += Math.ceil(frameCount / 200)) {
      for (const joint of this.pose.joints) {
        const point = this.pose.xyz_m(frame, joint);
        if (point) reach.expandByPoint(new Vector3(...point));
      }
    }
    const size_m = Math.max(1, ...reach.getSize(new Vector3()));
    // The fog only fades the floor out, so it begins behind the child however far the camera has to be.
    this.#scene.fog = new Fog(BACKGROUND, 2.5 * size_m, 2.5 * size_m + 4);
    reach.getCenter(this.#controls.target);
    this.#camera.position.copy(this.#controls.target).addScaledVector(VIEW_DIRECTION, 2.1 * size_m);
    Object.assign(this.#controls, { minDistance: 0.5, maxDistance: 4 * size_m, maxPolarAngle: Math.PI / 2 });
    this.#controls.update();
    this.#controls.saveState();
  }

  #resize(): void {
    const { clientWidth, clientHeight } = this.canvas;
    if (clientWidth === 0 || clientHeight === 0) return;
    this.#renderer.setDrawingBufferSize(clientWidth, clientHeight, Math.min(devicePixelRatio, 2));
    this.#camera.aspect = clientWidth / clientHeight;
    this.#camera.updateProjectionMatrix();
    this.#render();
  }

  #render(): void {
    this.#renderer.render(this.#scene, this.#camera);
  }
}

function tiledFloor(): Mesh {
  const [light, dark] = [
    [255, 255, 255, 255],
    [175, 175, 175, 255],
  ];
  const map = new DataTexture(new Uint8Array([...light, ...dark, ...dark, ...light]), 2, 2);
  map.wrapS = map.wrapT = RepeatWrapping;
  map.repeat.setScalar(FLOOR_M / (2 * TILE_M));
  map.needsUpdate = true;
  const plane = new PlaneGeometry(FLOOR_M, FLOOR_M).rotateX(-Math.PI / 2);
  // It hides nothing: a toe that is estimated a little below the floor must still show.
  const floor = new Mesh(plane, new MeshBasicMaterial({ map, color: "#334059", depthWrite: false }));
  floor.renderOrder = -1;
  return floor;
}

/** Lays a rod of unit height between two points. */
function stretch(rod: Mesh, from: Vector3, to: Vector3): void {
  const span = to.clone().sub(from);
  rod.position.lerpVectors(from, to, 0.5);
  rod.scale.y = span.length();
  rod.quaternion.setFromUnitVectors(UP, span.normalize());
}
