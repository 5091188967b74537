export { actionsOn } from './controls.ts';
export { Demo } from './demo.ts';
export { ADMIN_SERVICE } from './pods.ts';
export { tellStory, type StoryDeps } from './story.ts';
